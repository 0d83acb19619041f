"""The operators whose results follow from their operands and attributes, and that touch nothing else."""

PURE_OPERATORS = frozenset(
    """
    Abs Acos Acosh Add AddN AddV2 Asin Asinh Atan Atan2 Atanh Cast Ceil ClipByValue Cos Cosh Digamma Div DivNoNan Erf
    Erfc Erfinv Exp Expm1 Floor FloorDiv FloorMod Inv Lgamma Log Log1p Maximum Minimum Mod Mul MulNoNan Neg Pow RealDiv
    Reciprocal ReciprocalGrad Rint Round Rsqrt RsqrtGrad Sigmoid SigmoidGrad Sign Sin Sinh Sqrt SqrtGrad Square
    SquaredDifference Sub Tan Tanh TanhGrad TruncateDiv Xdivy Xlog1py Xlogy

    Equal Greater GreaterEqual IsFinite IsInf IsNan Less LessEqual LogicalAnd LogicalNot LogicalOr NotEqual Select
    SelectV2 Where

    All Any ArgMax ArgMin Cumprod Cumsum CumulativeLogsumexp EuclideanNorm InTopKV2 L2Loss Max Mean Min Prod SegmentMax
    SegmentMean SegmentSum Sum TopKV2 Unique UnsortedSegmentMax UnsortedSegmentSum

    BatchMatMul BatchMatMulV2 BatchMatMulV3 Cholesky Einsum MatMul MatrixBandPart MatrixDeterminant MatrixDiagPartV3
    MatrixDiagV3 MatrixInverse MatrixSetDiagV3 MatrixSolve MatrixTriangularSolve

    BatchToSpaceND BroadcastGradientArgs BroadcastTo ConcatOffset ConcatV2 DepthToSpace DynamicStitch Fill GatherNd
    GatherV2 InvertPermutation MirrorPad MirrorPadGrad OneHot OnesLike Pack Pad PadV2 Range Rank ReverseV2 Roll ScatterNd
    Shape ShapeN Size Slice SpaceToBatchND SpaceToDepth Split SplitV StridedSlice StridedSliceGrad TensorScatterAdd
    TensorScatterUpdate Tile Transpose Unpack ZerosLike

    AvgPool AvgPool3D AvgPool3DGrad AvgPoolGrad BiasAdd BiasAddGrad Conv2D Conv2DBackpropFilter Conv2DBackpropInput Conv3D
    Conv3DBackpropFilterV2 Conv3DBackpropInputV2 DepthwiseConv2dNative DepthwiseConv2dNativeBackpropFilter
    DepthwiseConv2dNativeBackpropInput Elu EluGrad FusedBatchNormGradV3 FusedBatchNormV3 LeakyRelu LeakyReluGrad LogSoftmax
    MaxPool MaxPool3D MaxPool3DGrad MaxPoolGrad Relu Relu6 Relu6Grad ReluGrad ResizeBilinear ResizeBilinearGrad
    ResizeNearestNeighbor ResizeNearestNeighborGrad Selu SeluGrad Softmax SoftmaxCrossEntropyWithLogits Softplus
    SoftplusGrad Softsign SoftsignGrad SparseSoftmaxCrossEntropyWithLogits

    AssignAddVariableOp AssignSubVariableOp AssignVariableOp ResourceApplyAdadelta ResourceApplyAdagradV2 ResourceApplyAdam
    ResourceApplyGradientDescent ResourceApplyKerasMomentum ResourceApplyMomentum ResourceApplyRMSProp ResourceGather
    ResourceScatterAdd ResourceScatterSub ResourceScatterUpdate
    """.split()
)
